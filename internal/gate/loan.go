package gate

import "context"

// Loan lends a Gate to a job, for a program that has files of its own beside the job's. The lender closes it.
type Loan struct {
	Gate *Gate
	// Overwrite is the right of the job's filters and encoders.
	Overwrite bool
}

type loanKey struct{}

// WithLoan returns a context with which to open the job.
func WithLoan(ctx context.Context, loan Loan) context.Context {
	return context.WithValue(ctx, loanKey{}, loan)
}

// LoanIn returns what WithLoan has put in a context.
func LoanIn(ctx context.Context) (loan Loan, found bool) {
	loan, found = ctx.Value(loanKey{}).(Loan)
	return loan, found
}
