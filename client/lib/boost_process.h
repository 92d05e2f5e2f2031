// Boost.Process's first interface, which needs no compiled library, wherever this release of Boost keeps it.
#pragma once

#include <utility>  // Boost 1.74 uses it without including it.

#if defined(__MINGW32__) && !defined(__kernel_entry)
#define __kernel_entry  // An annotation of Microsoft's, which Boost 1.74 takes for granted.
#endif
#define BOOST_PROCESS_USE_STD_FS
#if __has_include(<boost/process/v1.hpp>)
#include <boost/process/v1.hpp>
#include <boost/process/v1/extend.hpp>
namespace bp = boost::process::v1;
#else
#include <boost/process.hpp>
#include <boost/process/extend.hpp>
namespace bp = boost::process;
#endif
