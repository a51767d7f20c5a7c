// What Go calls. Each job does its units from `from` up to, but not including, `to`. Arguments are
// passed by value so that they need not move to Go's heap.
#pragma once

#include "rows.h"
#include "screen_args.h"

enum { TIER_PORTABLE, TIER_AVX2, TIER_AVX512, TIER_COUNT };

// Fills the tables and returns the best tier of this CPU. It must be called once, before all else.
int gf_init(void);
void gf_init_digest(void);

// A tier that the CPU lacks has the table of the best one that it has.
const Rows *gf_rows(int tier);

void gf_convert(int tier, ConvertArgs args, int from, int to);
void gf_key(int tier, KeyArgs args, int from, int to);
void gf_overlay(int tier, OverlayArgs args, int from, int to);
void gf_key_overlay(int tier, KeyOverlayArgs args, int from, int to);
void gf_coverage(int tier, CoverageArgs args, int from, int to);
void gf_hash(int tier, HashArgs args, int from, int to);
void gf_repack(int tier, RepackArgs args, int from, int to);
void gf_scale(int tier, ScaleArgs args, int16_t *scratch, int from, int to);
void gf_place(int tier, PlaceArgs args, int from, int to);
void gf_transpose(int tier, PlaceArgs args, int from, int to);
void gf_recolour(int tier, RecolourArgs args, int from, int to);
void gf_patches(PatchArgs args, int from, int to);
void gf_screen(int tier, ScreenArgs args, int from, int to);
void gf_screen_overlay(int tier, ScreenOverlayArgs args, int from, int to);
void gf_matte(int tier, MatteArgs args, int from, int to);
