//! The choice between compute shaders and the rasteriser.

/// When work that could run as compute does so: [post passes](crate::PostOptions::compute), or sprites under the
/// [tile painter](crate::RendererOptions::painter).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compute {
    /// Where that was measured to be faster. For passes it is NVIDIA's GPUs, from 16,384 pixels on. For sprites it is
    /// NVIDIA's H100 and H200 alone, and batches that are large enough. Nothing is timed while a program runs, so the
    /// same work is run the same way in every frame.
    #[default]
    Measured,
    /// Wherever it gives the same picture.
    Always,
    /// Never.
    Never,
}
