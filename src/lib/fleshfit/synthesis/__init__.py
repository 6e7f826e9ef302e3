"""Everything that needs Anny: building the open model and making synthetic scans."""
