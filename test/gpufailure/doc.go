// Package gpufailure has only tests: of whole jobs on a simulated GPU that fails, at start-up or at any call.
package gpufailure
