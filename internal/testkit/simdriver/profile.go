package simdriver

import (
	"bytes"
	"encoding/json"
	"os"
)

// ProfileSetting is the variable that names the file in which the driver lists what each launch cost.
// Only kernels that were translated with -DPROFILE_KERNELS count.
const ProfileSetting = "SIMDRIVER_PROFILE"

// Cost is the work of some launches. An instruction counts once for a whole warp.
type Cost struct {
	Instructions int64 `json:"instructions"`
	// Loads and Stores count the instructions that reach global memory. A texture fetch is a load.
	Loads  int64 `json:"loads"`
	Stores int64 `json:"stores"`
	// The sectors are the distinct aligned runs of 32 bytes that each of those instructions touches.
	SectorsRead    int64 `json:"sectors_read"`
	SectorsWritten int64 `json:"sectors_written"`
}

// Profile is the cost of some launches, and their entries in order.
type Profile struct {
	Cost
	Entries []string
}

// TakeProfile sums the launches in a profile's file, and removes it.
func TakeProfile(path string) (profile Profile, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Profile{}, err
	}
	for line := range bytes.Lines(text) {
		var launch struct {
			Cost
			Entry string `json:"entry"`
		}
		if err := json.Unmarshal(line, &launch); err != nil {
			return Profile{}, err
		}
		profile.Entries = append(profile.Entries, launch.Entry)
		profile.Instructions += launch.Instructions
		profile.Loads += launch.Loads
		profile.Stores += launch.Stores
		profile.SectorsRead += launch.SectorsRead
		profile.SectorsWritten += launch.SectorsWritten
	}
	return profile, os.Remove(path)
}
