package main

import (
	"bytes"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/term"
)

const workloadBytes = 16 << 20

// needle is the first line of a filled tab. Most of it occurs on many other lines too.
const needle = "server error 0xdead"

var echoMarks = strings.Split("ѰѲѴѶѸѺѼѾ", "")

// guest is the program that runs inside the multiplexer. It starts its work at the first Enter.
func guest(args []string) {
	var data []byte
	switch args[0] {
	case "echo":
		echo()
		return
	case "play":
		play(args[1])
		return
	case "slow":
		fmt.Print(readyMark)
		awaitEnter()
		for line := range bytes.Lines(generate("log", func(_, lines int) bool { return lines < 1000 })) {
			fmt.Printf("%s", line)
			time.Sleep(time.Second)
		}
		return
	case "fill":
		n, err := strconv.Atoi(args[1])
		if err != nil {
			log.Fatal(err)
		}
		data = append([]byte(needle+" "+foundMark+"\n"), generate("log", func(_, lines int) bool { return lines < n })...)
	default:
		data = workload(args[1])
	}
	fmt.Print(readyMark)
	awaitEnter()
	for again := true; again; again = args[0] == "flood" {
		if _, err := os.Stdout.Write(data); err != nil {
			return
		}
	}
	fmt.Print("\x1b[r\x1b[m\r\n" + doneMark)
	awaitEnter()
}

func awaitEnter() {
	if _, err := os.Stdin.Read(make([]byte, 64)); err != nil {
		log.Fatal(err)
	}
}

func echo() {
	if _, err := term.MakeRaw(0); err != nil {
		log.Fatal(err)
	}
	fmt.Print(readyMark)
	key := make([]byte, 1)
	for i := 0; ; i++ {
		if _, err := os.Stdin.Read(key); err != nil {
			return
		}
		fmt.Print("\r" + echoMarks[i%len(echoMarks)])
	}
}

// play shows a recording's first frame, and one more for each key.
func play(path string) {
	recording, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := term.MakeRaw(0); err != nil {
		log.Fatal(err)
	}
	frames := strings.Split(string(recording), frameEnd)
	frames[0] += "\x1b7\x1b[H" + readyMark + "\x1b8"
	frames[len(frames)-1] += "\x1b[H" + doneMark
	for _, frame := range frames {
		fmt.Print(frame)
		awaitEnter()
	}
}

func workload(kind string) []byte {
	return generate(kind, func(size, _ int) bool { return size < workloadBytes })
}

func generate(kind string, more func(size, lines int) bool) []byte {
	rng := rand.New(rand.NewPCG(1, 2))
	ascii := strings.Fields("the build passed test cache request server error warning value 0x7f3a 1024 src/main.go:42 ok")
	wide := strings.Fields("終端 多路 复用器 ターミナル 터미널 naïve café e\u0301te\u0301 λόγος привет 🚀 ✅ ─── plain")
	pick := func(words []string) string { return words[rng.IntN(len(words))] }
	var b bytes.Buffer
	for lines := 0; more(b.Len(), lines); lines++ {
		switch kind {
		case "ascii":
			for range 2 + rng.IntN(24) {
				b.WriteString(pick(ascii) + " ")
			}
			b.WriteByte('\n')
		case "log":
			fmt.Fprintf(&b, "\x1b[2m%08x\x1b[m \x1b[3%dmINFO\x1b[m ", rng.Uint32(), 1+rng.IntN(6))
			for range 4 + rng.IntN(20) {
				b.WriteString(pick(ascii) + " ")
			}
			b.WriteByte('\n')
		case "colour":
			for range 2 + rng.IntN(24) {
				fmt.Fprintf(&b, "\x1b[38;5;%d;48;2;%d;%d;40m%s\x1b[m ", rng.IntN(256), rng.IntN(64), rng.IntN(64), pick(ascii))
			}
			b.WriteByte('\n')
		case "unicode":
			for range 2 + rng.IntN(24) {
				b.WriteString(pick(wide) + " ")
			}
			b.WriteByte('\n')
		case "tui":
			fmt.Fprintf(&b, "\x1b[%d;%dH\x1b[3%dm%s %s\x1b[K", 1+rng.IntN(40), 1+rng.IntN(150), rng.IntN(8), pick(ascii), pick(ascii))
			if lines%20 == 0 {
				b.WriteString("\x1b[5;35r\x1b[35;1H\n\x1b[10;1H\x1b[L\x1b[r")
			}
		default:
			log.Fatalf("unknown workload %q", kind)
		}
	}
	return b.Bytes()
}
