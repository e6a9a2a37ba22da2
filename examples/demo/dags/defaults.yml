is_paused_upon_creation: false
start_date: 2024-01-01
