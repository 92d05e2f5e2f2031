// What every decoder program does.
#pragma once

#include "renderer/import/import.h"

namespace offstage::sandbox {

// All of its main().
int serve_imports(const import::OwnReader& own = {});

}  // namespace offstage::sandbox
