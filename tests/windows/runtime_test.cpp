// Adapters, the runtime and text, as Windows provides them.
#include "renderer/gpu/runtime/runtime.h"

#include <gmock/gmock.h>

#include "common/files.h"
#include "renderer/gpu/device/device.h"
#include "renderer/gpu/runtime/adapter.h"
#include "tests/support/expect.h"
#include "tests/support/rendering.h"
#include "tests/windows/dxgi_doubles.h"

namespace offstage::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

const AdapterFacts kIntegrated{L"Integrated", 0x8086, 1};
const AdapterFacts kDiscrete{L"Discr\u00e8te", 0x10de, 2};
const AdapterFacts kMesa{L"llvmpipe (LLVM 19)", 0x10005, 0};
// What a machine with no display driver lists: WARP, without the software flag.
const AdapterFacts kDriverless{L"Microsoft Basic Render Driver", 0x1414, 0x8c};

std::vector<gpu::AdapterInfo> adapters_of(Dxgi dxgi) {
  std::vector<gpu::AdapterInfo> list;
  for (const gpu::DxgiAdapter& adapter : gpu::list_adapters(*make_factory(dxgi).Get())) list.push_back(adapter.info);
  return list;
}

std::vector<std::string> names(const std::vector<gpu::AdapterInfo>& adapters) {
  std::vector<std::string> list;
  list.reserve(adapters.size());
  for (const gpu::AdapterInfo& adapter : adapters) list.push_back(adapter.name);
  return list;
}

TEST(Adapters, TheFastestGpuIsFirstAndSoftwareIsWarp) {
  const auto adapters = adapters_of({.adapters = {kIntegrated, kDiscrete, kMesa}});
  EXPECT_THAT(names(adapters),
              ElementsAre("Discrète", "Integrated", "Microsoft Basic Render Driver", "llvmpipe (LLVM 19)"));
  EXPECT_EQ(gpu::choose_adapter(adapters, "auto"), 0U);
  EXPECT_EQ(gpu::choose_adapter(adapters, "software"), 2U);
}

TEST(Adapters, AMachineWithoutADriverHasWarpOnceAndNoHardware) {
  const auto adapters = adapters_of({.adapters = {kDriverless}});
  EXPECT_THAT(names(adapters), ElementsAre("Microsoft Basic Render Driver"));
  EXPECT_TRUE(fails([&] { gpu::choose_adapter(adapters, "hardware"); }, Reason::kAdapterNotFound, "(software)"));
}

TEST(Adapters, WithoutWarpAnotherSoftwareAdapterKeepsItsOwnName) {
  const auto adapters = adapters_of({.adapters = {kDiscrete, kMesa}, .warp = false});
  EXPECT_EQ(adapters.at(gpu::choose_adapter(adapters, "software")).name, "llvmpipe (LLVM 19)");
}

TEST(Adapters, Windows7ListsThemInItsOwnOrder) {
  EXPECT_THAT(names(adapters_of({.windows_7 = true, .adapters = {kIntegrated, kDiscrete}})),
              ElementsAre("Integrated", "Discrète"));
}

TEST(Runtime, TheSoftwareAdapterIsWarpOrSaysThatItIsNot) {
  gpu::DeviceOptions options = device_options();
  options.adapter = "software";
  const gpu::Device device(options);
  const gpu::DeviceInfo& info = device.info();
  EXPECT_TRUE(info.adapter().software);
  if (gpu::under_wine()) {
    EXPECT_THAT(info.notices,
                Contains("WARP is not available here, so the software adapter is " + info.adapter().name));
    EXPECT_THAT(info.notices, Contains(HasSubstr("without the Direct3D 12 debug layer")));
  } else {
    EXPECT_EQ(info.adapter().name, "Microsoft Basic Render Driver");
  }
}

TEST(Runtime, AnotherLibraryMustExistAndBeDirect3D) {
  EXPECT_TRUE(fails([] { gpu::open_runtime({.d3d12_library = path_from_utf8("absént.dll")}); },
                    Reason::kAdapterNotFound, "absént.dll"));
  std::wstring system(MAX_PATH, L'\0');
  system.resize(GetSystemDirectoryW(system.data(), MAX_PATH));
  EXPECT_TRUE(fails([&] { gpu::open_runtime({.d3d12_library = system + L"\\version.dll"}); }, Reason::kAdapterNotFound,
                    "version.dll does not export D3D12CreateDevice"));
  EXPECT_FALSE(gpu::open_runtime({.d3d12_library = system + L"\\d3d12.dll"})->adapters().empty());
}

TEST(Runtime, TheAgilitySdkIsAskedForExactlyWhenItIsBesideTheProgram) {
  const auto exported = [](const char* name) {
    return reinterpret_cast<const void*>(GetProcAddress(GetModuleHandleW(nullptr), name));
  };
  std::wstring program(4096, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  const std::filesystem::path folder = std::filesystem::path(program).parent_path();
  const bool offered = std::filesystem::exists(folder / "D3D12");
  ASSERT_EQ(exported("D3D12SDKVersion") != nullptr, offered);
  ASSERT_EQ(exported("D3D12SDKPath") != nullptr, offered);
  if (!offered) return;
  EXPECT_TRUE(exists(folder / *static_cast<const char* const*>(exported("D3D12SDKPath")) / "D3D12Core.dll"));
  // Windows makes no device if the version differs from that library's.
  EXPECT_NO_THROW(gpu::Device{device_options()});
}

TEST(Runtime, TheShaderCompilerIsMicrosofts) {
  EXPECT_THAT(gpu::compile_hlsl("a.hlsl", "float4 f() : SV_Target { return 1; }", "f", "ps_5_0"),
              HasSubstr("Microsoft (R) HLSL Shader Compiler"));
}

TEST(Runtime, ShadersCompileOrNameTheirFault) {
  EXPECT_TRUE(gpu::compile_hlsl("a.hlsl", "float4 f() : SV_Target { return 1; }", "f", "ps_5_0").starts_with("DXBC"));
  EXPECT_TRUE(fails([] { gpu::compile_hlsl("b.hlsl", "float4 f() : SV_Target { return typo; }", "f", "ps_5_0"); },
                    Reason::kInternal, "typo"));
}

TEST(Text, NarrowStringsAreUtf8) {
  EXPECT_EQ(GetACP(), UINT{CP_UTF8});
  const std::filesystem::path file = std::filesystem::temp_directory_path() / L"offstage \u6a21\u578b \u00e9.txt";
  EXPECT_TRUE(to_utf8(file).ends_with("offstage 模型 é.txt"));
  write_file(path_from_utf8(to_utf8(file)), "one\ntwo");
  EXPECT_EQ(std::filesystem::file_size(file), 7U);
  EXPECT_NE(GetFileAttributesA(to_utf8(file).c_str()), INVALID_FILE_ATTRIBUTES);
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace offstage::test
