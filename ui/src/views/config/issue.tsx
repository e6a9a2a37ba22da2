import type { ReactNode } from "react";
import "./config.css";

interface IssueProps {
  icon: ReactNode;
  title: ReactNode;
  aside?: ReactNode;
  children: ReactNode;
}

/** One item of a list of class `issues`. */
export function Issue({ icon, title, aside, children }: IssueProps): ReactNode {
  return (
    <li className="issue">
      <span className="issue-icon">{icon}</span>
      <div className="issue-body">
        <div className="strong">{title}</div>
        {children}
      </div>
      {aside}
    </li>
  );
}
