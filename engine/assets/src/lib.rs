//! Tenon's meshes, models and textures.
