"""Offstage against its peers. tools/bench runs it, and docs/performance.md gives the method."""
