package nvidia

import (
	"errors"
	"fmt"

	"github.com/gofilter/gofilter/internal/device"
	"github.com/gofilter/gofilter/internal/device/cuda"
)

// What the embedded PTX is compiled for.
var (
	oldestCapability = cuda.Version{Major: 5, Minor: 2}
	oldestDriver     = cuda.Version{Major: 9}
)

const checkDriver = "check that nvidia-smi works"

// Cards lists the GPUs by index. With none, the error gives the cause and the remedy.
func Cards() ([]cuda.Card, error) {
	cards, err := cuda.Cards()
	if err == nil && len(cards) == 0 {
		err = cuda.ErrNoDevice
	}
	if err != nil {
		return nil, unusable(err, remedyFor(err))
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

// Problem says why the kernels cannot run on a card, or is nil.
func Problem(card cuda.Card) error {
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

func usableCard(index int) (cuda.Card, error) {
	cards, err := Cards()
	if err != nil {
		return cuda.Card{}, err
	}
	if index < 0 || index >= len(cards) {
		return cuda.Card{}, unusable(fmt.Errorf("there is no GPU %d", index),
			fmt.Sprintf("choose one from 0 to %d", len(cards)-1))
	}
	return cards[index], Problem(cards[index])
}

func unusable(cause error, remedy string) error {
	return fmt.Errorf("%w: %w; %s", device.ErrNoGPU, cause, remedy)
}
