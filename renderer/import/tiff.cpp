#include "renderer/import/tiff.h"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>
#include <string>

#include "common/error.h"

namespace offstage::import {
namespace {

class Tiff {
 public:
  explicit Tiff(std::string_view bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(),
                                                                                   TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_problem, this);
    TIFFOpenOptionsSetWarningHandlerExtR(
        options.get(), [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
    file_.reset(TIFFClientOpenExt(
        "picture", "rm", this, read, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, seek,
        [](thandle_t) { return 0; }, [](thandle_t self) -> toff_t { return static_cast<Tiff*>(self)->bytes_.size(); },
        nullptr, nullptr, options.get()));
    require(file_ != nullptr);
  }
  Tiff(const Tiff&) = delete;
  Tiff& operator=(const Tiff&) = delete;

  ImageSize size() const {
    ImageSize size;
    TIFFGetField(file_.get(), TIFFTAG_IMAGEWIDTH, &size.width);
    TIFFGetField(file_.get(), TIFFTAG_IMAGELENGTH, &size.height);
    return size;
  }

  void decode(scene::Image& image) {
    // libtiff multiplies straight colour by alpha, and passes on as it is what it believes to be multiplied already.
    uint16_t count = 0;
    uint16_t* kinds = nullptr;
    TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    const bool premultiplied = count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    if (count > 0 && kinds[0] == EXTRASAMPLE_UNASSALPHA) kinds[0] = EXTRASAMPLE_ASSOCALPHA;

    auto* pixels = reinterpret_cast<uint32_t*>(image.rgba.data());
    require(TIFFReadRGBAImageOriented(file_.get(), image.width, image.height, pixels, ORIENTATION_TOPLEFT, 1) != 0);
    for (std::size_t i = 0; premultiplied && i < image.rgba.size(); ++i) {
      const int alpha = image.rgba[i | 3U];
      if (i % 4 < 3 && alpha > 0)
        image.rgba[i] = static_cast<uint8_t>(std::min((image.rgba[i] * 255 + alpha / 2) / alpha, 255));
    }
  }

 private:
  static tmsize_t read(thandle_t handle, void* out, tmsize_t size) {
    Tiff& self = *static_cast<Tiff*>(handle);
    if (self.position_ >= self.bytes_.size()) return 0;
    const std::size_t count = self.bytes_.copy(static_cast<char*>(out), static_cast<std::size_t>(size), self.position_);
    self.position_ += count;
    return static_cast<tmsize_t>(count);
  }

  static toff_t seek(thandle_t handle, toff_t offset, int from) {
    Tiff& self = *static_cast<Tiff*>(handle);
    return self.position_ = offset + (from == SEEK_CUR ? self.position_ : from == SEEK_END ? self.bytes_.size() : 0);
  }

  static int keep_problem(TIFF* /*file*/, void* self, const char* /*module*/, const char* format, va_list arguments) {
    std::array<char, 200> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    static_cast<Tiff*>(self)->problem_ = text.data();
    return 1;
  }

  void require(bool succeeded) const {
    if (!succeeded) throw Error(Reason::kInvalidAsset, fmt::format("the TIFF picture cannot be read: {}", problem_));
  }

  std::string_view bytes_;
  toff_t position_ = 0;
  std::string problem_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> file_{nullptr, TIFFClose};
};

}  // namespace

bool is_tiff(std::string_view bytes) {
  using namespace std::string_view_literals;
  const std::string_view start = bytes.substr(0, 4);
  return start == "II*\0"sv || start == "MM\0*"sv || start == "II+\0"sv || start == "MM\0+"sv;
}

ImageSize measure_tiff(std::string_view bytes) { return Tiff(bytes).size(); }
void decode_tiff(std::string_view bytes, scene::Image& image) { Tiff(bytes).decode(image); }

}  // namespace offstage::import
