package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// BuildDuan builds this checkout's duan into a file. env adds variables for the
// go command, each written NAME=value.
func BuildDuan(ctx context.Context, binary string, env ...string) error {
	cmd := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-o", binary, "duan/cmd/duan")
	cmd.Env = append(os.Environ(), env...)
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building duan: %w\n%s", err, output)
	}
	return nil
}

// Environ returns the environment less its DUAN_ variables, so that the caller's
// own settings do not reach a server that it starts.
func Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "DUAN_")
	})
}
