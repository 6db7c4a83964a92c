package main

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/blocked/blocked/internal/osfile"
	"github.com/blocked/blocked/internal/testkit"
)

// withJournal moves to a folder whose filter f has Key0 to Key99, and a journal with those up to Key399, as a killed writer leaves it.
func withJournal(t *testing.T, kind string) {
	path := "../../testdata/v1/durable-" + kind + ".blk"
	inTemp(t, "f", string(testkit.Must(os.ReadFile(path))), "f.journal", string(testkit.Must(os.ReadFile(path+".journal"))), "keys", numbered("Key", 400))
}

func filesHere() (names string) {
	for _, entry := range testkit.Must(os.ReadDir(".")) {
		names += entry.Name() + " "
	}
	return names
}

func TestCommandsMindAJournal(t *testing.T) {
	for _, kind := range []string{"fixed", "scalable"} {
		t.Run(kind, func(t *testing.T) {
			withJournal(t, kind)
			call(t, "", "check -c f keys", 0, "400")
			call(t, "", "check f --key Key399", 0, "Key399")
			call(t, "", "verify f --probes 1000", 0, "ok")
			if r := decode[infoReport](t, call(t, "", "info f --json", 0, "")); r.Count < 370 {
				t.Errorf("info counts %d keys", r.Count)
			}
			for _, line := range []string{"build keys -o f", "merge f f -o g", "shrink f --by 2 -o g"} {
				call(t, "", line, 2, "journal")
			}

			whole := string(testkit.Must(os.ReadFile("f.journal")))
			write(t, "f.journal", whole[:200]+"?"+whole[201:])
			for _, line := range []string{"check f keys", "check --no-verify f keys", "info f", "verify f", "add f keys"} {
				call(t, "", line, 2, "is damaged")
			}
			write(t, "f.journal", whole)

			call(t, "Key0\n", "add f", 0, "")
			if call(t, "", "check -c f keys", 0, "") != "400\n" || filesHere() != "f keys " {
				t.Errorf("add has lost keys, or left these files: %s", filesHere())
			}
		})
	}
}

func TestDedupCarriesOnAfterAKill(t *testing.T) {
	withJournal(t, "scalable")
	write(t, osfile.LockedTemp("f"), "half a filter")
	if got := call(t, numbered("Key", 401), "dedup --state f", 0, ""); got != "Key400\n" || filesHere() != "f keys " {
		t.Errorf("it printed %q, and left these files: %s", got, filesHere())
	}
}

// lines hands over what is written to it.
type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}

func TestASecondDedupWaits(t *testing.T) {
	for _, flags := range []string{"", " --window 1h"} {
		inTemp(t)
		args := strings.Fields("dedup --state s" + flags)
		stdin, feed := io.Pipe()
		printed, said, ended := make(lines, 9), make(lines, 9), make(chan int)
		go func() { ended <- run(args, stdin, printed, io.Discard) }()
		testkit.Must(io.WriteString(feed, "first\n"))
		<-printed

		var second bytes.Buffer
		go func() { ended <- run(args, strings.NewReader("first\nlate\nsecond\n"), &second, said) }()
		if message := <-said; !strings.Contains(message, "waiting") {
			t.Errorf("it says %q", message)
		}
		testkit.Must(io.WriteString(feed, "late\n"))
		if feed.Close() != nil || <-ended != 0 || <-ended != 0 || second.String() != "second\n" || filesHere() != "s " {
			t.Errorf("%s: the second run printed %q, and these files are left: %s", flags, second.String(), filesHere())
		}
		call(t, "first\nlate\nsecond\n", "check -c s", 0, "3")
	}
}

func TestStatesWithTheLongestNames(t *testing.T) {
	for _, length := range []int{230, 243, 244, 255} {
		inTemp(t)
		name := strings.Repeat("n", length)
		call(t, "a\n", "dedup --state "+name, 0, "a")
		call(t, "b\n", "add "+name, 0, "")
		if got := call(t, "a\nb\nc\n", "dedup --state "+name, 0, ""); got != "c\n" || filesHere() != name+" " {
			t.Errorf("%d bytes: it printed %q, and left these files: %s", length, got, filesHere())
		}
	}
}

func TestOnlySomeKindsHaveAJournal(t *testing.T) {
	inTemp(t)
	call(t, "a\n", "build -o f --kind ribbon", 0, "")
	write(t, "f.journal", "a diary")
	call(t, "a\n", "check f", 0, "a")
}
