#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfOutputFile.h>
#include <ImfStdIO.h>

#include <vector>

#include "renderer/encode/check.h"
#include "renderer/encode/encode.h"

namespace offstage::encode {
namespace {

template <typename Value>
std::string write(const Pixels<Value>& pixels, Imf::PixelType type, std::initializer_list<const char*> names) {
  Imf::Header header(static_cast<int>(pixels.width), static_cast<int>(pixels.height));
  header.compression() = Imf::ZIP_COMPRESSION;
  Imf::FrameBuffer frame;
  const std::size_t stride = sizeof(Value) * pixels.channels;
  std::size_t channel = 0;
  for (const char* name : names) {
    header.channels().insert(name, Imf::Channel(type));
    frame.insert(name,
                 Imf::Slice::Make(type, &pixels.values[channel++], header.dataWindow(), stride, stride * pixels.width));
  }
  Imf::StdOSStream stream;
  {
    Imf::OutputFile file(stream, header);  // It writes the table of rows as it closes.
    file.setFrameBuffer(frame);
    file.writePixels(static_cast<int>(pixels.height));
  }
  return stream.str();
}

}  // namespace

std::string exr(const Pixels<float>& pixels) {
  check("OpenEXR", pixels, {1, 2, 3, 4});
  if (pixels.channels == 2) return write(pixels, Imf::FLOAT, {"R", "G"});
  if (pixels.channels == 1) return write(pixels, Imf::FLOAT, {"Z"});
  if (pixels.channels == 3) return write(pixels, Imf::FLOAT, {"R", "G", "B"});
  std::vector<float> premultiplied(pixels.values.begin(), pixels.values.end());
  for (std::size_t at = 0; at < premultiplied.size(); at += 4) {
    for (std::size_t i = 0; i < 3; ++i) premultiplied[at + i] *= premultiplied[at + 3];
  }
  return write<float>({pixels.width, pixels.height, 4, premultiplied}, Imf::FLOAT, {"R", "G", "B", "A"});
}

std::string exr(const Pixels<uint32_t>& pixels) {
  check("OpenEXR", pixels, {1});
  return write(pixels, Imf::UINT, {"id"});
}

}  // namespace offstage::encode
