package av

/*
#include "av.h"
#include <libavutil/eval.h>

static int gf_expr_parse(AVExpr **expression, const char *text, const char *const *variables) {
    return av_expr_parse(expression, text, variables, NULL, NULL, NULL, NULL, 0, NULL);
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
	names := make([]*C.char, len(variables)+1)
	for i, variable := range variables {
		names[i] = C.CString(variable)
		defer C.free(unsafe.Pointer(names[i]))
	}
	var c *C.AVExpr
	err := Explain(func() error { return check(C.gf_expr_parse(&c, cString(text), &names[0])) })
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
	return float64(C.av_expr_eval(e.c, (*C.double)(unsafe.SliceData(values)), nil))
}
