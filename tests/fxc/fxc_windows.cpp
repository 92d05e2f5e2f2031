// Compiles shaders with Microsoft's compiler, for tools/windows/check-shaders, and refuses to run with any other.
// Each line of its input is "PROFILE ENTRY FILE". It writes what the compiler said to FILE.log, and prints the FILE
// of each one that compiled without a warning.
#include <d3dcompiler.h>
#include <wrl/client.h>

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

namespace {

struct Compiled {
  std::string code;  // Empty if it was refused.
  std::string messages;
};

std::string bytes_of(ID3DBlob* blob) {
  return blob == nullptr ? "" : std::string(static_cast<const char*>(blob->GetBufferPointer()), blob->GetBufferSize());
}

// With the flags of gpu::compile_hlsl().
Compiled compile(const std::string& source, const std::string& entry, const std::string& profile) {
  Microsoft::WRL::ComPtr<ID3DBlob> code;
  Microsoft::WRL::ComPtr<ID3DBlob> messages;
  D3DCompile(source.data(), source.size(), "shader", nullptr, nullptr, entry.c_str(), profile.c_str(),
             D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, &messages);
  const std::string text = bytes_of(messages.Get());
  return {bytes_of(code.Get()), text.substr(0, text.find('\0'))};
}

// It signs its bytecode, and refuses a gradient in a loop that pixels leave at different times. Wine's does neither.
bool compiler_is_microsofts() {
  const Compiled plain = compile("float4 f() : SV_Target { return 1; }", "f", "ps_5_0");
  const Compiled looping = compile(
      "Texture2D t; SamplerState s;"
      "float4 f(float4 p : SV_Position) : SV_Target { [loop] while (p.x > 1) p = t.Sample(s, p.xy); return p; }",
      "f", "ps_5_0");
  return plain.code.find("Microsoft (R) HLSL Shader Compiler") != std::string::npos && looping.code.empty();
}

}  // namespace

int main() {
  if (!compiler_is_microsofts()) {
    std::cerr << "fxc: d3dcompiler_47.dll is not Microsoft's\n";
    return 1;
  }
  for (std::string profile, entry, path; std::cin >> profile >> entry >> std::ws && std::getline(std::cin, path);) {
    std::ifstream file(path, std::ios::binary);
    const Compiled compiled = compile({std::istreambuf_iterator<char>(file), {}}, entry, profile);
    std::ofstream(path + ".log", std::ios::binary) << compiled.messages;
    if (!compiled.code.empty() && compiled.messages.empty()) std::cout << path << '\n' << std::flush;
  }
}
