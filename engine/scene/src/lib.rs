//! Tenon's scene and prefab documents, and their files.
