package mail

import (
	"regexp"
	"strings"
	"unicode"
)

// clean returns what the sender wrote or forwarded. It cuts the text into
// passages at quotes and at the openings of earlier messages, drops those that
// are history, and takes the signature and footers off the rest.
func clean(text string, why purpose) string {
	c := cleaner{why: why}
	c.out.Grow(len(text))
	lines := strings.Split(text, "\n")
	if why == forward {
		unquote(lines)
	}
	start := 0 // of the current passage
	for i := 0; i < len(lines); {
		kind, length := c.boundaryAt(lines[i:])
		if kind == noBoundary {
			i++
			continue
		}
		passage := lines[start:i]
		i += length
		start = i
		if kind == quotation {
			c.keep(withoutAttribution(passage))
			continue
		}
		c.keep(passage)
		switch {
		case c.why == forward:
		case kind == forwardOpening:
			c.why = forward
			unquote(lines[i:]) // Apple Mail quotes the headers too
			i += headerBlockLength(lines[i:], 1)
			start = i
		case startsWithQuote(lines[i:]):
			c.why = reply // the history is marked, and answers may follow it
		case c.out.Len() > 0 && (c.why == reply || kind == historyOpening):
			return c.out.String()
		}
	}
	c.keep(lines[start:])
	return c.out.String()
}

type cleaner struct {
	why purpose
	out strings.Builder
}

// keep adds a passage to the result, with single blank lines between paragraphs.
func (c *cleaner) keep(passage []string) {
	gap := "\n\n"
	for _, line := range withoutSignature(withoutFooters(withoutBanner(passage))) {
		if line = strings.TrimRightFunc(line, unicode.IsSpace); line == "" {
			gap = "\n\n"
			continue
		}
		if isPicture(line) {
			continue
		}
		if c.out.Len() > 0 {
			c.out.WriteString(gap)
		}
		c.out.WriteString(line)
		gap = "\n"
	}
}

// isPicture recognises what Outlook and Gmail write in place of a picture.
func isPicture(line string) bool {
	return hasAnyPrefix(line, "[cid:", "[image: ") && strings.IndexByte(line, ']') == len(line)-1
}

// boundary is a run of lines that ends a passage and is itself dropped.
type boundary int

const (
	noBoundary     boundary = iota
	quotation               // lines marked with ">"
	forwardOpening          // "--- Forwarded message ---" and its headers
	historyOpening          // "--- Original Message ---" and its headers
	mailOpening             // "From: ... Sent: ..." or "On ... wrote:", in replies and forwards alike
)

// boundaryAt returns the boundary that opens lines, and its length.
func (c *cleaner) boundaryAt(lines []string) (boundary, int) {
	line := strings.TrimSpace(lines[0])
	if line == "" {
		return noBoundary, 0
	}
	// GroupWise opens an unmarked history with ">>> Ann <ann@example.com> 3/10/2025 >>>".
	if strings.HasPrefix(line, ">>> ") && strings.HasSuffix(line, " >>>") && strings.Contains(line, "@") {
		return mailOpening, 1
	}
	// Outside a reply, ">" is more often a prompt in pasted output.
	if c.why == reply && isQuoted(line) {
		length := 1
		for length < len(lines) && isQuoted(lines[length]) {
			length++
		}
		return quotation, length
	}
	// Samsung's program runs its marker and the history together in one line.
	if c.why == reply && line[0] == '-' {
		line, _, _ = strings.Cut(line, "--From: ")
	}
	if kind := markerKind(line); kind != noBoundary {
		return kind, 1 + headerBlockLength(lines[1:], 1)
	}
	if length := headerBlockLength(lines, 3); length > 0 {
		return mailOpening, length
	}
	if length := attributionLength(lines); length > 0 && (c.why != fresh || startsWithQuote(lines[length:])) {
		return mailOpening, length
	}
	return noBoundary, 0
}

var (
	forwardMarkers = []string{
		"forwarded message", "forwarded by", "weitergeleitete nachricht", "weitergeleiteten nachricht",
		"message transféré", "message réexpédié", "mensaje reenviado", "messaggio inoltrato", "mensagem encaminhada",
		"mensagem reencaminhada", "doorgestuurd bericht", "vidarebefordrat", "videresendt melding",
		"továbbított üzenet", "пересылаемое сообщение", "转发的邮件", "转发邮件", "転送メッセージ",
	}
	historyMarkers = []string{
		"original message", "reply message", "ursprüngliche nachricht", "original-nachricht", "originalnachricht",
		"message d'origine", "message original", "mensaje original", "messaggio originale", "mensagem original",
		"oorspronkelijk bericht", "ursprungligt meddelande", "opprinnelig melding", "eredeti üzenet",
		"исходное сообщение", "原始邮件", "元のメッセージ",
		"reply above this line", "write above this line", // help desks
		"copy of the message", // bounces
	}
	// Apple Mail draws no rule around its marker.
	forwardLeads = []string{"Begin ", "Anfang ", "Début ", "Inicio ", "Inizio ", "Início "}
)

// markerKind recognises a line such as "----- Original Message -----".
func markerKind(line string) boundary {
	const maxMarker = 160
	ruled := hasAnyPrefix(line, "--", "__", "==", "##", "**", "—")
	if len(line) > maxMarker || !ruled && (!strings.HasSuffix(line, ":") || !hasAnyPrefix(line, forwardLeads...)) {
		return noBoundary
	}
	switch line = strings.ToLower(line); {
	case containsAny(line, forwardMarkers...):
		return forwardOpening
	case ruled && containsAny(line, historyMarkers...):
		return historyOpening
	case ruled && strings.Contains(line, " wrote --") && timeOrYear.MatchString(line): // Zoho
		return mailOpening
	}
	return noBoundary
}

var (
	senderLabels = setOf(
		"from", "von", "de", "da", "van", "från", "fra", "feladó", "od", "lähettäjä", "kimden",
		"от", "от кого", "发件人", "寄件者", "差出人", "보낸 사람",
	)
	otherLabels = setOf(
		"sent", "date", "to", "cc", "bcc", "subject", "reply-to", "importance", "attachments", "organization",
		"gesendet", "datum", "an", "betreff", "kopie", "antwort an", "envoyé", "à", "pour", "objet", "sujet",
		"enviado", "enviado el", "enviada", "enviada em", "fecha", "para", "asunto", "assunto", "data",
		"inviato", "a", "oggetto", "verzonden", "aan", "onderwerp", "skickat", "till", "ämne", "sendt", "til", "emne",
		"wysłano", "do", "dw", "temat", "odesláno", "komu", "předmět", "lähetetty", "vastaanottaja", "aihe", "gönderildi", "kime", "konu",
		"elküldve", "címzett", "tárgy", "отправлено", "дата", "кому", "копия", "тема",
		"发送时间", "日期", "收件人", "抄送", "主题", "主旨", "送信日時", "宛先", "件名", "보낸 날짜", "받는 사람", "제목",
	)
)

// labelOf returns the "from" of "From: Ann" or "*From:* Ann", else "".
func labelOf(line string) string {
	const maxLabel = 28
	head := line[:min(len(line), maxLabel)]
	end := strings.IndexByte(head, ':')
	if end < 0 {
		if end = strings.Index(head, "："); end < 0 {
			return ""
		}
	}
	return strings.ToLower(strings.Trim(head[:end], " \t*\u00a0"))
}

// headerBlockLength returns how many lines the copied headers at the start of
// lines take, or 0 unless there are minFields of them with a sender among them.
func headerBlockLength(lines []string, minFields int) int {
	const maxLines, maxWrapped = 24, 3
	length, fields, hasSender := 0, 0, false
	for i, line := range lines[:min(len(lines), maxLines)] {
		label := labelOf(line)
		if label != "" && (senderLabels[label] && !hasSender || otherLabels[label]) {
			length, fields, hasSender = i+1, fields+1, hasSender || senderLabels[label]
			continue
		}
		// A long list of recipients wraps, and HTML puts a blank line before
		// the block.
		if fields == 0 && !isBlank(line) || fields > 0 && isBlank(line) || i-length >= maxWrapped {
			break
		}
	}
	if fields < minFields || !hasSender {
		return 0
	}
	return length
}

var (
	attributionLeads = []string{"On ", "At ", "Am ", "Le ", "El ", "Il ", "Em ", "Op ", "Den ", "På ", "W dniu ", "在"}
	attributionVerbs = []string{
		"wrote", "writes", "said", "schrieb", "écrit", "escribió", "scritto", "escreveu", "schreef", "skrev",
		"írta", "napisał", "kirjoitti", "писал", "пишет", "写道", "寫道", "書きました", "작성",
	}
	timeOrYear = regexp.MustCompile(`\d:\d\d|(19|20)\d\d|\d/\d\d?/\d`)
)

// attributionLength returns how many lines an "On <date>, <name> wrote:" at the
// start of lines takes, or 0.
func attributionLength(lines []string) int {
	const maxLines, maxLength = 3, 300
	if !hasAnyPrefix(strings.TrimSpace(lines[0]), attributionLeads...) {
		return 0
	}
	joined := ""
	for i, line := range lines[:min(len(lines), maxLines)] {
		line = strings.TrimSpace(line)
		if line == "" || len(joined)+len(line) > maxLength || i > 0 && hasAnyPrefix(line, attributionLeads...) {
			return 0
		}
		if joined += " " + line; endsWithColon(line) {
			// Without a quote after it, "On 3 May 2024 your agent wrote:" may
			// be the sender's own sentence. A program adds an address or a time.
			byProgram := startsWithQuote(lines[i+1:]) || containsAny(strings.TrimSuffix(joined, ":"), "@", ":")
			if byProgram && containsAny(joined, attributionVerbs...) && timeOrYear.MatchString(joined) {
				return i + 1
			}
			return 0
		}
	}
	return 0
}

// withoutAttribution takes off the end of a passage a line that introduces the
// quote after it, in the forms that attributionLength does not know.
func withoutAttribution(passage []string) []string {
	const maxLength = 200
	passage = trimBlank(passage)
	if len(passage) == 0 {
		return nil
	}
	last := strings.TrimSpace(passage[len(passage)-1])
	introduces := endsWithColon(last) && (containsAny(last, attributionVerbs...) || strings.Contains(last, "@")) ||
		strings.HasSuffix(strings.TrimRight(last, ".,"), " wrote")
	if !introduces || len(last) > maxLength {
		return passage
	}
	passage = passage[:len(passage)-1]
	// Gmail wraps a long one at the opening of the address.
	if n := len(passage) - 1; n >= 0 && strings.HasSuffix(passage[n], " <") && timeOrYear.MatchString(passage[n]) {
		return passage[:n]
	}
	return passage
}

func isQuoted(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), ">")
}

func startsWithQuote(lines []string) bool {
	for _, line := range lines {
		if !isBlank(line) {
			return isQuoted(line)
		}
	}
	return false
}

func unquote(lines []string) {
	for i, line := range lines {
		if isQuoted(line) {
			lines[i] = strings.TrimLeft(line, "> \t")
		}
	}
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func endsWithColon(line string) bool {
	return strings.HasSuffix(line, ":") || strings.HasSuffix(line, "：")
}

// trimBlank drops the blank lines at both ends.
func trimBlank(lines []string) []string {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	for len(lines) > 0 && isBlank(lines[len(lines)-1]) {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if s != "" && s[0] == prefix[0] && strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}

func containsAny(s string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			return true
		}
	}
	return false
}
