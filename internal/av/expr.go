package av

/*
#cgo LDFLAGS: -lm
#include "av.h"
#include <math.h>
#include <libavutil/eval.h>

// FFmpeg's rotate takes the sine and the cosine as floats, which may decide how a size is rounded.
static double gf_extent(double along, double across, double angle) {
    return along * fabsf((float)cos(angle)) + across * fabsf((float)sin(angle));
}

static double gf_rotw(void *size, double angle) { return gf_extent(((double *)size)[0], ((double *)size)[1], angle); }
static double gf_roth(void *size, double angle) { return gf_extent(((double *)size)[1], ((double *)size)[0], angle); }

static int gf_expr_parse(AVExpr **expression, const char *text, const char *const *variables, _Bool rotates) {
    static const char *const names[] = {"rotw", "roth", NULL};
    static double (*const functions[])(void *, double) = {gf_rotw, gf_roth, NULL};
    return av_expr_parse(expression, text, variables, rotates ? names : NULL, functions, NULL, NULL, 0, NULL);
}
*/
import "C"

import (
	"runtime"
	"unsafe"
)

// Expression is a parsed expression of FFmpeg's. It has state, so one goroutine uses it at a time.
type Expression struct{ c *C.AVExpr }

// ParseExpression parses text in which the given variables may stand.
func ParseExpression(text string, variables []string) (*Expression, error) {
	return parseExpression(text, variables, false)
}

// ParseRotation is ParseExpression with the functions rotw and roth: the size that a picture takes at an angle. The
// first two variables are its width and its height.
func ParseRotation(text string, variables []string) (*Expression, error) {
	return parseExpression(text, variables, true)
}

func parseExpression(text string, variables []string, rotates bool) (*Expression, error) {
	names := make([]*C.char, len(variables)+1)
	for i, variable := range variables {
		names[i] = C.CString(variable)
		defer C.free(unsafe.Pointer(names[i]))
	}
	var c *C.AVExpr
	err := Explain(func() error { return check(C.gf_expr_parse(&c, cString(text), &names[0], C._Bool(rotates))) })
	if err != nil {
		return nil, err
	}
	expression := &Expression{c}
	runtime.AddCleanup(expression, func(c *C.AVExpr) { C.av_expr_free(c) }, c)
	return expression, nil
}

// Eval computes the expression from one value for each of its variables.
func (e *Expression) Eval(values []float64) float64 {
	defer runtime.KeepAlive(e)
	first := unsafe.SliceData(values)
	return float64(C.av_expr_eval(e.c, (*C.double)(first), unsafe.Pointer(first)))
}
