package syntax

import "strings"

// Quote writes text so that a graph string reads it as the value of one option.
func Quote(text string) string { return QuoteName(QuoteOnce(text)) }

// QuoteOnce writes text as the value of one option in a filter's arguments alone.
func QuoteOnce(text string) string { return protect(text, ":=") }

// QuoteName writes text so that a graph string reads it as one label or filter name.
func QuoteName(text string) string { return protect(text, "[],;=") }

func protect(text, delimiters string) string {
	if text != "" && !strings.ContainsAny(text, delimiters+spaces+`'\`) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// Unquote takes one level of quotes and escapes off text, and the space around it.
func Unquote(text string) string { return newScanner(text).token("").rest() }
