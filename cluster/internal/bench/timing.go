package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"

	"github.com/gofilter/gofilter/cluster/internal/flow"
)

// timing is what the history of one run says, in seconds.
type timing struct {
	total, cut, join float64
	// pieces is from the start of the first to the end of the last.
	pieces, longestPiece float64
}

// serial is all that more workers would not shorten.
func (t timing) serial() float64 { return t.total - t.pieces }

func measure(ctx context.Context, c client.Client, pool flow.Pool, request flow.Request) (t timing, err error) {
	id, err := flow.Submit(ctx, c, pool.Queue(false), request)
	if err != nil {
		return t, err
	}
	if err := c.GetWorkflow(ctx, string(id), "").Get(ctx, nil); err != nil {
		return t, err
	}
	times, names := map[int64]time.Time{}, map[int64]string{}
	var firstPiece time.Time
	cuts := 0
	for events := c.GetWorkflowHistory(ctx, string(id), "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event, err := events.Next()
		if err != nil {
			return t, err
		}
		now := event.GetEventTime().AsTime()
		times[event.GetEventId()], names[event.GetEventId()] = now, event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName()
		t.total = now.Sub(times[1]).Seconds()
		done := event.GetActivityTaskCompletedEventAttributes()
		switch began := times[done.GetStartedEventId()]; names[done.GetScheduledEventId()] {
		case "Cut":
			t.cut, cuts = now.Sub(began).Seconds(), cuts+1
		case "Join":
			t.join = now.Sub(began).Seconds()
		case "MakePieces":
			if firstPiece.IsZero() || began.Before(firstPiece) {
				firstPiece = began
			}
			t.pieces, t.longestPiece = now.Sub(firstPiece).Seconds(), max(t.longestPiece, now.Sub(began).Seconds())
		}
	}
	if cuts != 1 || firstPiece.IsZero() {
		return t, errors.New("the job has started over, or has run as one chunk")
	}
	return t, nil
}

// summary has the median of each figure.
type summary struct{ total, serial, cut, join, waiting, longestPiece float64 }

func medians(runs []timing) summary {
	median := func(figure func(timing) float64) float64 {
		var values []float64
		for _, t := range runs {
			values = append(values, figure(t))
		}
		slices.Sort(values)
		return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return summary{
		total: median(func(t timing) float64 { return t.total }), serial: median(timing.serial),
		cut: median(func(t timing) float64 { return t.cut }), join: median(func(t timing) float64 { return t.join }),
		waiting:      median(func(t timing) float64 { return t.serial() - t.cut - t.join }),
		longestPiece: median(func(t timing) float64 { return t.longestPiece }),
	}
}

func report(one, two summary) {
	fmt.Println("| Workers | Total | Cut | Join | Waiting and cleaning | Longest piece |\n|---|---|---|---|---|---|")
	for i, s := range []summary{one, two} {
		fmt.Printf("| %d | %.1f s | %.2f s | %.2f s | %.2f s | %.1f s |\n", i+1, s.total, s.cut, s.join, s.waiting, s.longestPiece)
	}
	share := one.serial / one.total
	fmt.Printf("Two workers are %.2f times as fast as one. The serial share of one worker's time is %.1f%%.\n", one.total/two.total, 100*share)
	fmt.Printf("By that share, 100 workers would be at most %.0f times as fast. With these pieces, the longest limits them to %.0f times.\n",
		1/(share+(1-share)/100), one.total/(one.serial+one.longestPiece))
}
