// The targets of the geometry pass. geometry.cpp lists the outputs that are wanted in EACH_OUTPUT, from their rows of
// renderer/outputs/table.h.
#define DECLARE(type, name, target, value) type name : target;
#define WRITE(type, name, target, value) targets.name = value;

struct Targets {
  EACH_OUTPUT(DECLARE)
};
