// Microsoft's Direct3D 12 headers, made to look the same to every compiler. Include this, never them.
#pragma once

// clang-format off
#ifdef _WIN32
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <directx/d3d12.h>
#include <dxguids/dxguids.h>
#include <wrl/client.h>
#else
#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>
// This selects the methods that return structures through a pointer, which is how vkd3d implements them.
#define _WIN32  // NOLINT(bugprone-reserved-identifier)
#include <directx/d3d12.h>
#undef _WIN32
#include <dxguids/dxguids.h>
#endif
// clang-format on

namespace offstage {

using Microsoft::WRL::ComPtr;

// Calls a method that MSVC declares as returning a structure, and other compilers as filling one in.
template <typename Interface, typename Value>
Value returned(Interface* object, Value (STDMETHODCALLTYPE Interface::*method)()) {
  return (object->*method)();
}
template <typename Interface, typename Value>
Value returned(Interface* object, Value* (STDMETHODCALLTYPE Interface::*method)(Value*)) {
  Value value{};
  (object->*method)(&value);
  return value;
}

}  // namespace offstage
