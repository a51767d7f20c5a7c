// Backpropagation. It is in C for the compiler's vectors, which Go lacks.
#include "learn.h"

#define VECTORIZED static inline __attribute__((always_inline))

VECTORIZED void forward(float *restrict units, int width, const float *restrict inputs, int count,
                        const float *restrict layer) {
    for (int unit = 0; unit < width; unit++)
        units[unit] = layer[count * width + unit];
    for (int i = 0; i < count; i++)
        for (int unit = 0; unit < width; unit++)
            units[unit] += inputs[i] * layer[i * width + unit];
}

VECTORIZED void add_scaled(float *restrict sums, const float *restrict values, float scale, int count) {
    for (int i = 0; i < count; i++)
        sums[i] += scale * values[i];
}

VECTORIZED void drop_negatives(float *units, int width) {
    for (int unit = 0; unit < width; unit++)
        units[unit] = units[unit] > 0 ? units[unit] : 0;
}

VECTORIZED void add_slopes(float *restrict slopes, const float *restrict blame, int width,
                           const float *restrict inputs, int count) {
    for (int i = 0; i <= count; i++)
        for (int unit = 0; unit < width; unit++)
            slopes[i * width + unit] += (i < count ? inputs[i] : 1) * blame[unit];
}

VECTORIZED void pass_blame(float *restrict earlier, const float *restrict inputs, int count,
                           const float *restrict blame, int width, const float *restrict layer) {
    for (int i = 0; i < count; i++) {
        float sum = 0;
        for (int unit = 0; unit < width; unit++)
            sum += blame[unit] * layer[i * width + unit];
        earlier[i] = inputs[i] > 0 ? sum : 0;
    }
}

// An estimate past 0 or 1 is clamped, and has no error if the truth is there. Gross errors count for more,
// and so do holes in the subject and haze on the screen, since they are the ones that show.
static float blame_outputs(float blame[OUTPUTS], const float outputs[OUTPUTS], const Example *example) {
    const float gross_weight = 1, flaw_weight = 2, cover = mean_of_block(example->truth);
    float loss = 0, weight = cover == 0 || cover == 1 ? flaw_weight : 1;
    for (int i = 0; i < 4; i++) {
        float alpha = outputs[0], truth = example->truth[i];
        for (int detail = 0; detail < DETAILS; detail++)
            alpha += outputs[1 + detail] * example->details[detail][i];
        float miss = clamp_f32(alpha, 0, 1) - truth;
        float slope = (clamp_f32(miss * 100, -1, 1) + gross_weight * miss) * weight;
        loss += magnitude(miss);
        blame[0] += slope;
        for (int detail = 0; detail < DETAILS; detail++)
            blame[1 + detail] += slope * example->details[detail][i];
    }
    return loss;
}

static float learn_run(const Layers *network, const Example *examples, int count, Layers *slopes) {
    float loss = 0;
    for (const Example *e = examples; e < examples + count; e++) {
        float first[FIRST_UNITS], second[SECOND_UNITS], outputs[OUTPUTS];
        forward(first, FIRST_UNITS, e->clues, CLUES, network->first);
        drop_negatives(first, FIRST_UNITS);
        forward(second, SECOND_UNITS, first, FIRST_UNITS, network->second);
        drop_negatives(second, SECOND_UNITS);
        forward(outputs, OUTPUTS, second, SECOND_UNITS, network->last);

        float first_blame[FIRST_UNITS], second_blame[SECOND_UNITS], blame[OUTPUTS] = {0};
        float miss = blame_outputs(blame, outputs, e);
        if (miss == 0)
            continue;
        loss += miss;
        add_slopes(slopes->last, blame, OUTPUTS, second, SECOND_UNITS);
        pass_blame(second_blame, second, SECOND_UNITS, blame, OUTPUTS, network->last);
        add_slopes(slopes->second, second_blame, SECOND_UNITS, first, FIRST_UNITS);
        pass_blame(first_blame, first, FIRST_UNITS, second_blame, SECOND_UNITS, network->second);
        add_slopes(slopes->first, first_blame, FIRST_UNITS, e->clues, CLUES);
    }
    return loss;
}

float learn(const Layers *networks, const float *shares, int network_count, const Example *examples,
            int count, Layers *slopes) {
    enum { WEIGHTS = sizeof(Layers) / sizeof(float) };
    Layers network = {0}, slope = {0};
    for (int n = 0; n < network_count; n++)
        add_scaled((float *)&network, (const float *)&networks[n], shares[n], WEIGHTS);
    float loss = learn_run(&network, examples, count, &slope);
    for (int n = 0; n < network_count; n++)
        add_scaled((float *)&slopes[n], (const float *)&slope, shares[n], WEIGHTS);
    return loss;
}
