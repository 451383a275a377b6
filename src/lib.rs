//! An explicit Vulkan 2D renderer that runs GameMaker and Shadertoy shaders unchanged.

pub mod shader;
