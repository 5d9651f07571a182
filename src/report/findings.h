// findings.h: what a run's figures suggest is wrong, and what to try.
#pragma once

#include "base/vector.h"
#include "report/summary.h"

struct finding {
    const char *title, *evidence, *advice;
};

struct findings {
    VECTOR(struct finding) all;
};

struct findings findings_of(const struct summary *summary, struct arena *arena);
