// Command bench times a job on one worker and on two, each pinned to a core. Temporal's server shares those cores.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"

	"github.com/gofilter/gofilter/cluster/internal/flow"
	"github.com/gofilter/gofilter/cluster/internal/local"
	"github.com/gofilter/gofilter/internal/cli"
)

const (
	makeInput = "-v error -f lavfi -i testsrc2=640x360:r=30 -f lavfi -i sine=r=48000 -c:v libx264 -preset ultrafast -g 60 -c:a aac -t %g in.mp4"
	job       = "-y --chunk-length %g -i in.mp4 -vf eq=contrast=1.1 -c:v libx264 -preset veryfast -c:a aac out.mp4"
)

var (
	length      = pflag.Duration("length", 10*time.Minute, "The length of the input")
	chunkLength = pflag.Duration("chunk-length", 30*time.Second, "The length of a chunk")
	rounds      = pflag.Int("rounds", 3, "How many runs each median is of")
)

func main() {
	pflag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func command(folder, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = folder, os.Stderr, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func run(ctx context.Context) error {
	cores, err := twoCores()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "gofilter-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	program := filepath.Join(folder, "gofilter-cluster")
	if err := errors.Join(
		command("", "go", "build", "-o", program, "github.com/gofilter/gofilter/cluster/cmd/gofilter-cluster").Run(),
		command(folder, "ffmpeg", strings.Fields(fmt.Sprintf(makeInput, length.Seconds()))...).Run(),
	); err != nil {
		return err
	}
	server, err := local.Start(ctx, 0, "")
	if err != nil {
		return err
	}
	defer server.Stop()
	const one, two flow.Pool = "one", "two"
	for pool, own := range map[flow.Pool][]int{one: cores[:1], two: cores} {
		for _, core := range own {
			worker := command(folder, "taskset", "-c", strconv.Itoa(core), program, "worker", "--store", ".", "--scratch", ".", "--pool", string(pool))
			worker.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "TEMPORAL_") }),
				"TEMPORAL_ADDRESS="+server.Address, "TEMPORAL_CONFIG_FILE="+os.DevNull)
			stop, err := startWorker(worker)
			if err != nil {
				return err
			}
			defer stop()
		}
	}
	line := fmt.Sprintf(job, chunkLength.Seconds())
	parsed, err := cli.ParseRemote(strings.Fields(line))
	if err != nil {
		return err
	}
	fmt.Printf("%v of 640x360 at 30 fps on a cluster, medians of %d runs: %s\n", *length, *rounds, line)
	runs := map[flow.Pool][]timing{}
	for range *rounds {
		for _, pool := range []flow.Pool{one, two} {
			t, err := measure(ctx, server.Client, pool, flow.Request{Job: parsed.Job, ChunkLength: parsed.ChunkLength, Overwrite: true})
			if err != nil {
				return err
			}
			runs[pool] = append(runs[pool], t)
		}
	}
	report(medians(runs[one]), medians(runs[two]))
	return nil
}

func twoCores() (cores []int, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil || allowed.Count() < 2 {
		return nil, errors.Join(err, errors.New("it needs two cores"))
	}
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores, nil
}

// startWorker returns once the worker has said that it is ready.
func startWorker(worker *exec.Cmd) (stop func(), err error) {
	worker.Stderr = nil
	log, err := worker.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := worker.Start(); err != nil {
		return nil, err
	}
	stop = func() {
		_ = worker.Process.Kill() // it may have ended
		_ = worker.Wait()
	}
	if line, _ := bufio.NewReader(log).ReadString('\n'); !strings.Contains(line, "waiting for work") {
		stop()
		return nil, fmt.Errorf("a worker has not started: %s", line)
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the worker
	return stop, nil
}
