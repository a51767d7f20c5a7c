package limits

// CheckExpression refuses text that, read as an expression, may be too deep. libav evaluates by
// recursion, so a long enough sum overflows the stack. It does not say which options are expressions.
func (l Limits) CheckExpression(text string) error {
	if depth := depthOf(text); depth > l.ExpressionDepth {
		return Passed(ExpressionDepth, l.ExpressionDepth, "the expression is %d deep", depth)
	}
	return nil
}

// depthOf returns the most operators and brackets that any value stands under. It takes the operators
// between one pair of brackets for a single chain, whatever their precedence.
func depthOf(text string) int {
	type bracket struct{ operators, deepestInside int }
	open := []bracket{{}}
	leave := func() {
		inner := open[len(open)-1]
		open = open[:len(open)-1]
		outer := &open[len(open)-1]
		outer.deepestInside = max(outer.deepestInside, 1+inner.operators+inner.deepestInside)
	}
	for _, char := range []byte(text) {
		switch char {
		case '+', '-', '*', '/', '^', ';':
			open[len(open)-1].operators++
		case '(':
			open = append(open, bracket{})
		case ')':
			if len(open) > 1 {
				leave()
			}
		}
	}
	for len(open) > 1 {
		leave()
	}
	return open[0].operators + open[0].deepestInside
}
