// Where the accumulators of a batch are kept.
//
// Each of the two grids is laid out for the pass that reads it. The pass that writes it scatters
// whole sectors of 32 bytes, and blocks that run together fill each other's cache lines.

constexpr u32 COLUMNS = RANK + 1;
constexpr u32 ROWS = RANK * MASK_LEVELS + BODY_LEVELS;
// Slot j has the position HISTORY + j. Before slot 0 stand the last slots, inverted.
constexpr u32 POSITIONS = HISTORY + SLOTS;

// Accumulators, as [part][position][column][frequency].
DEVICE u64 in_sums(u32 part, u32 position, u32 column) {
    return (u64(part * POSITIONS + position) * COLUMNS + column) * (DEGREE / 2);
}

// Their digits, as [tile][part][row][position][lane], where a tile is 2^log_lanes frequencies.
DEVICE u64 in_digits(u32 part, u32 row, u32 position, u32 frequency, u32 log_lanes) {
    const u64 line = ((frequency >> log_lanes) * PARTS + part) * ROWS + row;
    return ((line * POSITIONS + position) << log_lanes) + (frequency & ((1 << log_lanes) - 1));
}
