module github.com/gofilter/gofilter

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/spf13/pflag v1.1.0
	github.com/stretchr/testify v1.12.1
	go.uber.org/goleak v1.3.0
	golang.org/x/sys v0.50.0
	golang.org/x/term v0.48.0
	golang.org/x/text v0.45.0
)

require go.yaml.in/yaml/v3 v3.0.5 // indirect
