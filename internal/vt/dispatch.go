package vt

func (e *native) control(b byte) {
	e.lastChar = 0
	switch b {
	case bel:
		e.notify(Event{Kind: Bell})
	case '\b':
		e.back(1)
	case '\t':
		if e.wrapNext && e.tabWraps && e.autowrap {
			e.wrap()
		}
		e.tab(1)
	case '\n', '\v', '\f':
		if e.index(); e.modes.Newline {
			e.carriageReturn()
		}
	case '\r':
		e.carriageReturn()
	case 0x0e: // SO
		e.shift = 1
	case 0x0f: // SI
		e.shift = 0
	}
}

func (e *native) escape(sequence []byte) {
	e.lastChar = 0
	if set := sequence[0] - '('; int(set) < len(e.charsets) {
		e.designate(set, string(sequence[1:]))
		return
	}
	switch string(sequence) {
	case "6": // DECBI
		e.indexSideways(-1)
	case "7": // DECSC
		e.saveCursor()
	case "8": // DECRC
		e.restoreCursor()
	case "9": // DECFI
		e.indexSideways(1)
	case "=": // DECKPAM
		e.modes.AppKeypad = true
	case ">": // DECKPNM
		e.modes.AppKeypad = false
	case "D": // IND
		e.index()
	case "E": // NEL
		e.index()
		e.carriageReturn()
	case "H": // HTS
		e.tabs[e.x] = true
	case "M": // RI
		e.reverseIndex()
	case "N": // SS2
		e.singleShift = 2
	case "O": // SS3
		e.singleShift = 3
	case "V": // SPA
		e.pen.guard, e.guarded = isoGuard, true
	case "W": // EPA
		e.pen.guard = unguarded
	case "Z": // DECID
		e.reportAttributes()
	case "c": // RIS
		e.hardReset()
	case "n": // LS2
		e.shift = 2
	case "o": // LS3
		e.shift = 3
	case "#8": // DECALN
		e.alignmentTest()
	}
}

// designate is SCS. Sets that are not supported read as ASCII.
func (e *native) designate(set byte, name string) {
	switch name {
	case "0", "2":
		e.charsets[set] = lineDrawingSet
	case "A":
		e.charsets[set] = britishSet
	default:
		e.charsets[set] = asciiSet
	}
}

func (e *native) csi(c *csi) {
	switch {
	case c.final == 'm' && c.private|c.intermediate == 0:
		e.setStyle(c)
	case c.colons != 0: // only SGR takes them
	case c.private != 0:
		e.privateCSI(c)
	case c.intermediate != 0:
		e.intermediateCSI(c)
	default:
		e.plainCSI(c)
	}
	e.lastChar = 0
}

func (e *native) plainCSI(c *csi) {
	n := c.arg(0, 1)
	switch c.final {
	case '@': // ICH
		e.shiftChars(n)
	case 'A': // CUU
		e.up(n)
	case 'B': // CUD
		e.down(n)
	case 'C': // CUF
		e.forward(n)
	case 'D': // CUB
		e.back(n)
	case 'E': // CNL
		e.down(n)
		e.carriageReturn()
	case 'F': // CPL
		e.up(n)
		e.carriageReturn()
	case 'G', '`': // CHA, HPA
		e.moveTo(e.addressable().left+n-1, e.y)
	case 'H', 'f': // CUP, HVP
		e.address(c.arg(1, 1), n)
	case 'I': // CHT
		e.tab(n)
	case 'J': // ED
		e.eraseInDisplay(c.params[0], isoGuard)
	case 'K': // EL
		e.eraseInLine(c.params[0], isoGuard)
	case 'L': // IL
		e.insertLines(n)
	case 'M': // DL
		e.deleteLines(n)
	case 'P': // DCH
		e.shiftChars(-n)
	case 'S': // SU
		e.scrollOff(n)
	case 'T', '^': // SD; with more parameters it starts highlight tracking
		if c.count == 1 {
			e.scrollDown(e.top, n)
		}
	case 'X': // ECH
		e.erase(e.y, e.x, e.x+n, isoGuard)
		e.wrapNext = false
	case 'Z': // CBT
		e.backTab(n)
	case 'a': // HPR
		e.moveTo(e.x+n, e.y)
	case 'b': // REP
		e.repeat(n)
	case 'c': // DA1
		if c.params[0] == 0 {
			e.reportAttributes()
		}
	case 'd': // VPA
		e.moveTo(e.x, e.addressable().top+n-1)
	case 'e': // VPR
		e.moveTo(e.x, e.y+n)
	case 'g': // TBC
		e.clearTabs(c.params[0])
	case 'h', 'l': // SM, RM
		for _, mode := range c.params[:c.count] {
			if on := e.ansiMode(mode); on != nil {
				*on = c.final == 'h'
			}
		}
	case 'n': // DSR
		e.reportStatus(c.params[0])
	case 'r': // DECSTBM
		e.setRowMargins(n, c.arg(1, maxParam))
	case 's': // DECSLRM, or else SCOSC
		if e.sideMargins {
			e.setSideMargins(n, c.arg(1, maxParam))
		} else {
			e.saveCursor()
		}
	case 't': // XTWINOPS
		e.windowOperation(c)
	case 'u': // SCORC
		e.restoreCursor()
	}
}

func (e *native) intermediateCSI(c *csi) {
	n := c.arg(0, 1)
	switch string([]byte{c.intermediate, c.final}) {
	case " @": // SL
		e.shiftColumns(e.left, -n)
	case " A": // SR
		e.shiftColumns(e.left, n)
	case " q": // DECSCUSR
		if c.params[0] <= lastCursorShape {
			e.cursorShape = uint8(c.params[0])
		}
	case "!p": // DECSTR
		e.softReset()
	case "\"p": // DECSCL
		e.setLevel(c.params[0])
	case "\"q": // DECSCA
		if e.pen.guard = unguarded; c.params[0] == 1 {
			e.pen.guard, e.guarded = decGuard, true
		}
	case "$p": // DECRQM
		e.reportANSIMode(c.params[0])
	case "$r": // DECCARA
		e.restyleRectangle(c, false)
	case "$t": // DECRARA
		e.restyleRectangle(c, true)
	case "$v": // DECCRA
		e.copyRectangle(c)
	case "$w": // DECRQPSR
		if c.params[0] == 2 {
			e.reportTabs()
		}
	case "$x": // DECFRA
		e.fillRectangle(c)
	case "$z": // DECERA
		e.eraseRectangle(c, spareNone)
	case "${": // DECSERA
		e.eraseRectangle(c, decGuardAlone)
	case "'}": // DECIC
		e.shiftColumns(e.x, n)
	case "'~": // DECDC
		e.shiftColumns(e.x, -n)
	case "*x": // DECSACE
		e.rectangleAttribute = c.params[0] == 2
	}
}

const lastCursorShape = 6

func (e *native) privateCSI(c *csi) {
	if c.intermediate != 0 {
		if c.private == '?' && c.intermediate == '$' && c.final == 'p' { // DECRQM
			e.reportPrivateMode(c.params[0])
		}
		return
	}
	switch string([]byte{c.private, c.final}) {
	case "?J": // DECSED
		e.eraseInDisplay(c.params[0], decGuard)
	case "?K": // DECSEL
		e.eraseInLine(c.params[0], decGuard)
	case "?S": // XTSMGRAPHICS
		e.graphicsAttributes(c)
	case "?W": // DECST8C
		if c.params[0] == 5 {
			e.tabs = e.tabs[:0]
			e.resizeTabs()
		}
	case "?h", "?l": // DECSET, DECRST
		for _, mode := range c.params[:c.count] {
			e.setPrivateMode(mode, c.final == 'h')
		}
	case "?s", "?r": // XTSAVE, XTRESTORE
		for _, mode := range c.params[:c.count] {
			e.keepPrivateMode(mode, c.final == 's')
		}
	case "?n": // DSR
		e.reportPrivateStatus(c)
	case ">c": // DA2
		if c.params[0] == 0 {
			e.reply(secondaryAttributes)
		}
	case "=c": // DA3
		if c.params[0] == 0 {
			e.reply(tertiaryAttributes)
		}
	case ">q": // XTVERSION
		if c.params[0] == 0 {
			e.reply("\x1bP>|berth(%s)\x1b\\", e.options.Version)
		}
	case ">m", ">n", "?m": // XTMODKEYS, its reset, XTQMODKEYS
		e.modifyKeys(c)
	case ">u", "<u", "=u", "?u":
		e.kittyKeyboard(c)
	}
}
