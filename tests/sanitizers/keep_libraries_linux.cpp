// Linked into every program of the AddressSanitizer build. The Vulkan loader unloads its drivers before leaks are
// sought: what their globals held would then count as lost, in frames with no name for leaks.supp to match.
extern "C" int dlclose(void* /*library*/) { return 0; }
