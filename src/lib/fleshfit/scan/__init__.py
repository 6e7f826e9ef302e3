"""Reading a scan, rendering it, and finding its joints."""
