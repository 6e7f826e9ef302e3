"""One reader for each scan format. Each raises ValueError with the cause; `scan.reading` adds the file name."""
