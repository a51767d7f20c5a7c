package pipeline

import (
	"fmt"
	"slices"
	"time"

	"github.com/gofilter/gofilter/internal/av"
	"github.com/gofilter/gofilter/internal/secret"
)

// filterInputs holds what filters such as movie read to the rules for an Input.
func (p *Pipeline) filterInputs() av.FilterInputs {
	timeout := func(url string) time.Duration {
		// Any other protocol may be listening for its peer.
		if slices.Contains([]string{"http", "https", "ftp", "sftp"}, av.Protocol(url)) {
			return defaultTimeout
		}
		return 0
	}
	ended := func(url string, damage int, failure error) {
		if failure == nil && p.job.FailOnDamage {
			failure = ErrDamaged
		}
		if failure != nil {
			p.fail(fmt.Errorf("cannot read %s: %w", secret.URL(url), failure))
		} else {
			p.job.Logger.Warn(fmt.Sprintf("%s is damaged or cut off; errors in reading: %d", secret.URL(url), damage))
		}
	}
	return av.FilterInputs{Context: p.files.patience, Timeout: timeout, Ended: ended}
}
