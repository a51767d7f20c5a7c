package hwctx

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/device/cuda"
)

// ErrNoCUDA is in every error that means that there is no usable GPU.
var ErrNoCUDA = errors.New("CUDA is not available")

// What the embedded PTX is compiled for.
var (
	oldestCapability = cuda.Version{Major: 5, Minor: 2}
	oldestDriver     = cuda.Version{Major: 9}
)

const checkDriver = "check that nvidia-smi works"

// Card describes one GPU.
type Card struct {
	Name string
	// Capability is the compute capability, such as "8.9".
	Capability string
	// Driver is the newest version of CUDA that the driver supports, such as "12.4".
	Driver      string
	MemoryBytes int
	// Problem says why the filters cannot run on this card, and is nil if they can.
	Problem error
}

// Cards lists the GPUs by index. With none, the error gives the cause and the remedy.
func Cards() ([]Card, error) {
	found, err := cuda.Cards()
	if err == nil && len(found) == 0 {
		err = cuda.ErrNoDevice
	}
	if err != nil {
		return nil, unusable(err, remedyFor(err))
	}
	cards := make([]Card, len(found))
	for i, card := range found {
		cards[i] = Card{card.Name, card.Capability.String(), card.Driver.String(), card.MemoryBytes, problemOf(card)}
	}
	return cards, nil
}

func remedyFor(err error) string {
	switch {
	case errors.Is(err, cuda.ErrNoDriver):
		return "install NVIDIA's driver, or start a container with --gpus all"
	case errors.Is(err, cuda.ErrNoDevice):
		return "check nvidia-smi and CUDA_VISIBLE_DEVICES"
	case errors.Is(err, cuda.ErrDriverMismatch):
		return "restart the machine to finish the driver's update"
	default:
		return checkDriver
	}
}

func problemOf(card cuda.Card) error {
	switch {
	case card.Capability.Before(oldestCapability):
		return unusable(fmt.Errorf("%s has compute capability %v", card.Name, card.Capability),
			fmt.Sprintf("use a card with %v or later", oldestCapability))
	case card.Driver.Before(oldestDriver):
		return unusable(fmt.Errorf("the driver supports only CUDA %v", card.Driver),
			fmt.Sprintf("update it to one for CUDA %v or later", oldestDriver))
	default:
		return nil
	}
}

func usableCard(index int) (Card, error) {
	cards, err := Cards()
	if err != nil {
		return Card{}, err
	}
	if index < 0 || index >= len(cards) {
		return Card{}, unusable(fmt.Errorf("there is no GPU %d", index),
			fmt.Sprintf("choose one from 0 to %d", len(cards)-1))
	}
	return cards[index], cards[index].Problem
}

func unusable(cause error, remedy string) error {
	return fmt.Errorf("%w: %w; %s", ErrNoCUDA, cause, remedy)
}
