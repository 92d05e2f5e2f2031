"""The messages of package offstage.v1, generated from the proto files when the package is built."""
