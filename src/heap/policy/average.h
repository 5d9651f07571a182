// average.h: a decaying average, with the mean deviation of its samples.
#pragma once

#include <math.h>

// A zeroed average has no samples.
struct average {
    double mean;
    double deviation;
    unsigned samples;
};

// The first samples weigh more than `weight`, so that they are not diluted by the initial zero.
static inline void average_add(struct average *average, double sample, double weight) {
    average->samples += average->samples < 1000;
    weight = fmax(weight, 1.0 / average->samples);
    average->mean += weight * (sample - average->mean);
    average->deviation += weight * (fabs(sample - average->mean) - average->deviation);
}

// An estimate that errs on the high side.
static inline double average_padded(const struct average *average, double deviations) {
    return average->mean + deviations * average->deviation;
}
