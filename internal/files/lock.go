package files

import (
	"os"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/kops-adopt/kops-adopt/internal/port"
)

// TryLock keeps other runs of kops-adopt from writing here until unlock is called, or the process ends.
func (d Dir) TryLock() (unlock func(), err error) {
	// Locking the directory itself leaves no file behind. Windows can only lock a file.
	lock := flock.New(string(d), flock.SetFlag(os.O_RDONLY))
	if runtime.GOOS == "windows" {
		lock = flock.New(d.path(".kops-adopt.lock"))
	}
	isOurs, err := lock.TryLock()
	switch {
	case err != nil:
		return nil, err
	case !isOurs:
		return nil, port.ErrBusy
	default:
		return func() { _ = lock.Close() }, nil
	}
}
