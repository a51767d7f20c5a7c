// The script that the kernel use_shared follows.
#pragma once

enum SharedAction { READ_WORD, WRITE_WORD, WRITE_BYTE, BARRIER };

struct SharedStep {
    SharedAction action;
    int thread = 0, address = 0, block = 0;
};
