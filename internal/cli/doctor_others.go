package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/gofilter/gofilter/hwctx"
	"github.com/gofilter/gofilter/internal/device/vaapi"
)

// describeOpenCL opens each device, which builds a kernel and tries its arithmetic.
func describeOpenCL() string {
	devices, err := hwctx.OpenCLDevices()
	if err != nil {
		return fmt.Sprintf("\nOpenCL: none. %v\n", err)
	}
	var text strings.Builder
	for index, found := range devices {
		fmt.Fprintf(&text, "\nOpenCL %d: %s, by %s, %d MiB", index, found.Name, found.Platform, found.MemoryBytes>>20)
		if found.SharesMemory {
			text.WriteString(" shared with the host")
		}
		device, err := hwctx.Open(hwctx.Config{Kind: hwctx.OpenCL, Index: index})
		if err != nil {
			fmt.Fprintf(&text, "\n  cannot be used: %v\n", err)
			continue
		}
		_ = device.Close()
		if fmt.Fprintf(&text, "\n  works. To run the filters on it: --device opencl:%d\n", index); !found.IsGPU {
			text.WriteString("  It is not a GPU, and --device cpu is much faster.\n")
		}
	}
	return text.String()
}

// describeVAAPI tries the given render nodes, or else all.
func describeVAAPI(ctx context.Context, nodes []string) string {
	if len(nodes) == 0 {
		nodes = vaapi.RenderNodes()
	}
	if len(nodes) == 0 {
		_, err := vaapi.Open("")
		return fmt.Sprintf("\nVAAPI: none. %v\n", err)
	}
	var text strings.Builder
	for _, node := range nodes {
		fmt.Fprintf(&text, "\nVAAPI %s:\n", node)
		device, err := hwctx.Open(hwctx.Config{Kind: hwctx.VAAPI, RenderNode: node})
		if err != nil {
			fmt.Fprintf(&text, "  cannot be used: %v\n", err)
			continue
		}
		for _, name := range []string{"h264_vaapi", "hevc_vaapi", "av1_vaapi"} {
			fmt.Fprintf(&text, "  %-11s %s\n", name, tryEncoder(ctx, device, name))
		}
		_ = device.Close()
		fmt.Fprintf(&text, "  To decode and encode on it: --device vaapi:%s\n", node)
		fmt.Fprintf(&text, "  Or, beside --device opencl: -vaapi_device %s -hwaccel vaapi -i IN -c:v h264_vaapi\n", node)
	}
	return text.String()
}
