"""Every shader variant through Microsoft's compiler: tools/windows/check-shaders."""
