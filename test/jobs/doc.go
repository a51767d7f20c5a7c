// Package jobs holds the tests that run whole jobs through the public API of package pipeline. The tests of
// one stage are beside that stage.
package jobs
