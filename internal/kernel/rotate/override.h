// Turning planes of single bytes. Four lanes of a footprint are a square of 4x4 pixels, which has all the
// taps of 2x2 results. So each piece of a vector makes such a block from one load, and shuffles stand in for
// gathers.
#pragma once

enum { ROTATE_PIECE_BLOCKS = PIECE_BYTES / 2 }; // Side by side, they fill a piece in each of two rows.

// The indices with which shuffle_bytes gives each lane two bytes of its own in both halves.
INLINE Packed rotate_doubling(int first) {
    return (lane_numbers() & 3) * 0x04040404 + 0x01000100 + first * 0x01010101;
}

// spots has x and y in the halves of each lane, down to the last bit of their shares. corner picks the least
// of each.
INLINE I32 rotate_blocks(Packed squares, Packed spots, Packed corner, Packed share_mask) {
    U16 taps = (U16)spots >> ROTATE_SHARE_BITS;
    taps -= (U16)shuffle_bytes((Packed)taps, corner);
    Packed first = multiply_add_pairs((Packed)taps, splat_i32(0x00010004));
    Packed indices = shuffle_bytes(first, rotate_doubling(0)) + (int)0x80018000;
    U16 left = (U16)shuffle_bytes(squares, indices),
        right = (U16)shuffle_bytes(squares, indices + 0x00040004);
    Packed shares = spots & share_mask;
    U16 rows = (left << ROTATE_SHARE_BITS) + (right - left) * (U16)shuffle_bytes(shares, rotate_doubling(0));
    Packed weights = (shuffle_bytes(shares, rotate_doubling(2)) ^ max_sample(ROTATE_SHARE_BITS)) + 1;
    return shift_rounding(multiply_add_pairs((Packed)rows, weights), 2 * ROTATE_SHARE_BITS);
}

INLINE void rotate_bytes(const RotateArgs *args, Plane tile, int rows, RotateFootprint part,
                         const int32_t *lanes) {
    Spot across = args->across, down = args->down;
    int least_x = (across.x < 0) + 2 * (down.x < 0), least_y = (across.y < 0) + 2 * (down.y < 0);
    Packed corner = splat_i32(0x03020100 + least_x * 0x0404 + least_y * 0x04040000);
    Packed share_mask = splat_words(rotate_share_mask(args));
    Packed by_rows = (lane_numbers() & 1) * 0x08080808 + (lane_numbers() & 2) * 0x01010101 + 0x05040100;
    I32 column = (lane_numbers() >> 2) * PIECE_BYTES + (lane_numbers() & 1), lower = lane_numbers() >> 1 & 1;
    I32 lane_x = column * across.x + lower * down.x, lane_y = column * across.y + lower * down.y;
    I32 corner_x = 2 * lane_numbers() * across.x + min_int(across.x, 0) + min_int(down.x, 0);
    I32 corner_y = 2 * lane_numbers() * across.y + min_int(across.y, 0) + min_int(down.y, 0);
    for (int row = 0; row < rows; row += 2) {
        for (int at = 0; at < ROTATE_TILE_WIDTH; at += VECTOR_BYTES) {
            Spot first = {part.first.x + row * down.x + at * across.x,
                          part.first.y + row * down.y + at * across.y};
            uint32_t starts[2 * LANES];
            EACH (i, 0, 2) {
                I32 x = corner_x + (first.x + 2 * i * LANES * across.x),
                    y = corner_y + (first.y + 2 * i * LANES * across.y);
                store_packed(starts + i * LANES,
                             multiply_sample(y >> SPOT_BITS, part.width) + (x >> SPOT_BITS));
            }
            __asm__("" : "+m"(starts)); // Loading them is cheaper than taking them from the vectors.
            I32 x = lane_x + first.x, blocks[ROTATE_PIECE_BLOCKS];
            U32 y = (U32)(lane_y + first.y) << ROTATE_SHARE_BITS;
            EACH (block, 0, ROTATE_PIECE_BLOCKS) {
                const void *squares[PIECES];
                EACH (i, 0, PIECES)
                    squares[i] = lanes + starts[i * ROTATE_PIECE_BLOCKS + block];
                Packed spots = x >> ROTATE_SHARE_SHIFT | (I32)(y & 0xFFFF0000);
                blocks[block] = rotate_blocks(load_pieces(squares), spots, corner, share_mask);
                x += 2 * across.x, y += (uint32_t)across.y << (ROTATE_SHARE_BITS + 1);
            }
            Packed halves[2];
            EACH (i, 0, 2) {
                const I32 *four = blocks + 4 * i;
                halves[i] = shuffle_bytes(
                    pack_bytes(pack_words(four[0], four[1]), pack_words(four[2], four[3])), by_rows);
            }
            Pair both = zip(halves[0], halves[1], 8);
            store_packed(byte_at(tile, at, row), both.first);
            if (row + 1 < rows)
                store_packed(byte_at(tile, at, row + 1), both.second);
        }
    }
}
