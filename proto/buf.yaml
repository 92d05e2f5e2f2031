# For tools/check-proto. FILE is buf's strictest set: it protects the wire, JSON job files and generated code.
version: v2
breaking:
  use: [FILE]
