package files

import (
	"slices"
	"testing"
)

func TestSwapWritesAllOrNone(t *testing.T) {
	dir := Dir(t.TempDir())
	if err := dir.Swap(map[string][]byte{"a": []byte("1"), "data/b": []byte("1"), "z": []byte("1")}); err != nil {
		t.Fatal(err)
	}
	// No file can lie below a file, so the last of these fails.
	err := dir.Swap(map[string][]byte{"a": []byte("2"), "data/b": nil, "z/below": []byte("2")})
	left, _ := dir.Read([]string{"a", "data/b"})
	names, _ := dir.List(".")
	if err == nil || string(left["a"])+string(left["data/b"]) != "11" || !slices.Equal(names, []string{"a", "data", "z"}) {
		t.Errorf("after %v, there are %q and %q", err, names, left)
	}
}
