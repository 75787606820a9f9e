"""Candidates that are versions of a project: patches, copies, revisions and changed modules."""
