//! Why a shader could not be loaded.

/// A shader could not be read, compiled or linked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ShaderError {}
