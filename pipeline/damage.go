package pipeline

import (
	"cmp"
	"fmt"
)

// mostTooLarge is how many packets may fail after a picture that is too large. A damaged header lasts
// until the next key frame; after that the size is taken to be meant.
const mostTooLarge = 300

// damage counts what a decoder has passed over.
type damage struct {
	// count is of the failures that the decoder returned or marked.
	count int
	first error
	// decoded says that there has been a frame. Since the last, tooLarge has been met, and then refused packets.
	decoded  bool
	tooLarge error
	refused  int
}

func (d *damage) noteFrame(concealed bool) {
	if concealed {
		d.count++
	}
	d.decoded, d.tooLarge, d.refused = true, nil, 0
}

// note counts a packet that gave no frame. It returns an error only if the stream is past a limit.
func (d *damage) note(err error) error {
	d.count++
	d.first = cmp.Or(d.first, err)
	if d.tooLarge == nil {
		return nil
	}
	if d.refused++; d.decoded && d.refused <= mostTooLarge {
		return nil
	}
	return d.tooLarge
}

func (d *damage) noteTooLarge(refusal error) error {
	d.tooLarge = refusal
	return d.note(refusal)
}

// failure is for Job.FailOnDamage. It does not wrap the decoder's error, which may be that of an end.
func (d *damage) failure() error {
	if d.first == nil {
		return ErrDamaged
	}
	return fmt.Errorf("%w (%s)", ErrDamaged, d.first.Error())
}
