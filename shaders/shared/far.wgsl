// These have twins in `thumbnails.rs`.

struct FarParams { size: vec2<u32>, shift: u32 }
struct FarTally { sample: u32, low: array<atomic<u32>, 4>, high: array<atomic<u32>, 4> }
