// The same as `digest::mix`.
fn mix_bits(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x85ebca6bu;
    let twice = (once ^ (once >> 13u)) * 0xc2b2ae35u;
    return twice ^ (twice >> 16u);
}
