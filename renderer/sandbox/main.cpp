// offstage-decoder: it and its kin are the only programs that read what strangers upload. The server starts them.
#include "renderer/sandbox/serve.h"

int main() { return offstage::sandbox::serve_imports(); }
