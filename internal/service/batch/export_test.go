package batch

// PartBytes lets a test make a page of several parts.
const PartBytes = partBytes
